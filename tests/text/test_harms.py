"""Who is named a perpetrator and who a victim. The sentences are model-written."""

import pytest

import nesy

CASES = """
There were no credible reports the army executed captives. | |
There were no verifiable reports the government monitored email. | |
There were no reports of torture, but guards beat two inmates. | guards | inmates
There were reports security forces beat and abused suspects. | security forces | suspects
It is untrue that soldiers burned the village. | |
It is not true that police beat the students. | |
Officials denied that guards had raped the women. | |
The law prohibits the abuse of detainees by police. | |
The constitution and law prohibit discrimination against women. | |
The code prohibits torture by guards; beatings of inmates; and arrests by soldiers. | |
Employers who exploit children are subject to fines. | |
Police may detain a suspect for two days. | |
The ministry ran a program to prevent violence against women. | |
Journalists worked without harassment by the authorities. | |
The law bans torture, but police tortured several farmers. | police | farmers
Inmates remained in solitary confinement for months. | | inmates
Women faced discrimination from employers. | employers | women
Many girls were victims of trafficking. | | girls
Children worked in the gold mines. | | children
Forced labor by children occurred in the mines. | | children
Four farmers disappeared in May. | | farmers
The government did not prosecute the soldiers. | government |
The government did not punish the officers. | government |
The government did not take steps to investigate the guards. | government |
Authorities rarely enforced the law. | authorities |
The ministry did not provide statistics. | |
A court acquitted two guards of beating a prisoner. | |
A court convicted two guards of beating a prisoner. | guards | prisoner
Police arrested a man for the murder of his wife. | man | his wife
Prosecutors falsely accused the editor of kidnapping a child. | |
Police charged the activist with assaulting an officer. | police | activist
Amnesty accused the army of the torture of villagers. | army | villagers
Human rights groups condemned efforts to restrict press freedom. | |
The ombudsman announced the disappearance of a lawyer. | | lawyer
The bank fired two clerks. | bank | clerks
The form asks for the occupation of each voter. | |
Soldiers opened fire in Homs. | soldiers |
Rebels fired mortars. | rebels |
The army shelled Aleppo. | army |
The explosion killed nine miners. | | miners
The militia committed killings in coordination with the police. | militia |
Police raided the homes of two bloggers. | police | bloggers
Soldiers shot a farmer who was leading his cattle, killing him. | soldiers | farmer
Issues included killings by rebels; rape of nuns; and torture by police. | rebels, police | nuns
Police abuse remained a problem. | police |
Authorities harassed, arrested, or threatened lawyers. | authorities | lawyers
Guards killed between 30 and 40 inmates. | guards | inmates
Sexual Harassment: Teachers harassed pupils (see section 6). | teachers | pupils
Allegations that police tortured the suspect were later found to be false. | |
Claims that guards beat the inmate could not be substantiated. | |
The government described allegations that troops raped women as fabricated. | |
The minister called reports that police beat protesters "fake news." | |
NGOs found evidence that police beat Ali to obtain false confessions. | police | ali
State media falsely reported that protesters had killed a policeman. | |
There was insufficient evidence that the officers beat the man. | |
Experts doubted that the rebels had killed the mayor. | |
Soldiers were about to execute the prisoners. | |
Police almost shot a bystander. | |
Under torture the student confessed that he had bombed the station. | |
Gunmen disguised as soldiers killed nine villagers. | gunmen | villagers
Men claiming to be police detained the blogger. | men | blogger
The woman was raped and later rescued by police. | | woman
The woman was arrested and beaten by police. | police | woman
The judge's assassination shocked the country. | | judge
Victims of police abuse feared reprisals. | police | victims
A detainee killed himself in custody. | |
Police seized two tons of cocaine. | |
The minister attacked the opposition in a speech. | |
The army denied any involvement in the abduction of the students. | | students
A woman testified about being raped by three soldiers. | soldiers | woman
The ministry dismissed 14 officers for abusing detainees. | officers | detainees
Prosecutors indicted four soldiers in the killing of a banker. | soldiers | banker
Soldiers took 12 villagers away at gunpoint. | soldiers | villagers
Employers locked maids in their homes. | employers | maids
Discrimination in employment occurred with respect to women. | | women
The law provides compensation to persons whom police detained. | |
Persons whom guards tortured may sue the state. | |
The state paid compensation to persons whom police detained. | police | persons
The law covers the two men whom police detained. | police | men
A wife must prove her husband beat her. | |
Judges found to have ordered an unlawful detention could be subject to fines. | |
Offenders may be fined 5,000 rupees and imprisoned for six months. | |
Maids were vulnerable to abuse by employers. | |
The rule left maids vulnerable to exploitation and abuse by recruiters. | |
Girls were at risk of abduction by militias. | |
Maids were vulnerable to abuse, and employers often beat them. | employers | maids
The sergeant did not exercise violence against the recruits. | |
Although the law bans forced labor, the exploitation of children was a problem. | | children
Although there were no reports of killings, guards beat inmates. | guards | inmates
There were reports of authorities harassing lawyers. | authorities | lawyers
The law prohibits such practices, but there were reports officials employed them. | officials |
The law prohibits such practices, and there were no reports officials employed them. | |
The abuse endured by migrants drew protests. | | migrants
Refugees could not open bank accounts. | | refugees
Observers could not confirm the figure. | |
Detainees had limited access to lawyers. | | detainees
Many children did not attend school. | | children
Most children attended school. | |
Miners worked without protective equipment. | | miners
Girls finished school at a lower rate than boys. | | girls
Two farmers were found dead. | | farmers
Editors practiced self-censorship. | | editors
The rule made it difficult for refugees to enroll. | | refugees
Police did not inform detainees of the charges. | police | detainees
The ministry took few measures to end the practice. | ministry |
Officials tolerated the violence. | officials |
Employers paid the miners below the minimum wage. | employers | miners
Police extorted money from drivers. | police | drivers
Police stopped drivers to extort money. | police | drivers
The government denied recognition to independent unions. | government | independent unions
The government cited laws protecting public order to silence critics. | government | critics
Soldiers rounded the villagers up. | soldiers | villagers
The students were attacked and threatened. | | students
There were reports of the recruitment of children by rebels. | rebels | children
Early marriage was common among girls. | | girls
Observers attributed the killings to the army. | army |
Chad launched a military assault on the villagers. | chad | villagers
In May Human Rights Watch reported that guards beat a monk. | guards | monk
Police tear-gassed hospital staff. | police | hospital staff
A man died in police custody. | | man
Witnesses said they beat the monks. | | monks
There were reports of torture and cruel punishment by the Taliban. | taliban |
There were reports of torture by NGOs and lawyers. | |
There were allegations of police involvement in killings. | police |
Violence against minors was punishable by imprisonment. | |
The army did not respond to a request for comment. | |
The ministry declined to comment. | |
The panel has reasonable grounds to believe that troops executed civilians. | troops | civilians
There is no reason to believe that troops executed civilians. | |
Charities were denied access to the camps by local authorities. | local authorities | charities
Police shot dead two students. | police | students
The army did not wilfully or knowingly kill civilians. | |
Authorities continued to arrest, harass, and abuse journalists. | authorities | journalists
Employers refused to hire Roma. | employers | roma
One in four children suffered from malnutrition. | | children
The government used security laws against activists. | government | activists
The law bans torture, but police engaged in such practices with the help of officials. | police |
There was no acknowledgement of the massacre by the president. | |
The documentation of torture by the ombudsman continued. | |
Opposition to torture was strong among students. | |
Children under 15 could not work in mines under the law. | |
Voters could not decide between the candidates. | |
Women had lower rates of unemployment than men. | |
Girls dropped out of school less often than boys. | |
Women committed fewer crimes than men. | |
The former guard died of cancer ten years after the massacre. | |
Women faced no barriers to political participation. | |
The reform made it less difficult for refugees to enroll. | |
The law made it impossible for children to be recruited. | |
The government did not take action against the protesters. | |
The government did not take any measures to restrict the internet. | |
Police did not intervene in the peaceful march. | |
The government did not enforce the ban on demonstrations. | |
Authorities did not enforce the law criminalizing same-sex conduct. | |
The government did not prosecute journalists for defamation. | |
Authorities did not prosecute victims of trafficking. | |
Authorities did not apply the blasphemy law. | |
The army did not respond to the attack with force. | |
The government did not monitor private online communications. | |
The court refused to convict the journalists. | |
The government refused to hand over the refugees to the militia. | |
Prosecutors declined to charge the protesters. | |
The government refused to return asylum seekers to Eritrea. | |
No employer refused to hire Roma. | |
Police placed the witnesses in protective custody. | |
Authorities kept the children in a shelter for their safety. | |
Police prevented children from joining gangs. | |
Police monitored the demonstration to protect the marchers. | |
The government used the trafficking law against recruiters. | |
Charges of torture against the two officers were dropped. | |
Had the army attacked the camp, thousands of refugees would have died. | |
The minister said it was wrong to suggest that troops had raped women. | |
Police did not prosecute guards who attacked journalists. | police, guards | journalists
The government did not take action against the attackers. | government |
The government did not take measures to prevent child labor. | government |
The government did not enforce the ban on child labor. | government |
The government did not effectively enforce laws protecting freedom of assembly. | government |
Police prevented women from voting. | police | women
Police stopped students from protesting. | police | students
The court convicted two guards of beating a prisoner and acquitted a third. | guards | prisoner
Journalists reported harassment from police. | police | journalists
There were reports of harassment from employers. | employers |
The government used the terrorism law against journalists. | government | journalists
The law criminalizes same-sex conduct, but the government did not enforce it. | |
Libel is a criminal offense, but authorities did not enforce the law. | |
The law prohibits child labor, but the government did not enforce it. | government |
Authorities did not exceed the legal limit on detention. | |
Officials did not condone the abuse. | |
Authorities never failed to inform detainees of the charges. | |
The government would not allow employers to exploit children. | |
Authorities did not allow the mob to attack the mosque. | |
The government did not permit corporal punishment in schools. | |
The government did not allow child marriage. | |
Police did not permit armed groups to enter the camp. | |
The government did not provide weapons to the rebels. | |
The court refused to release the killers. | |
The court denied bail to the traffickers. | |
The government did not grant amnesty to war criminals. | |
The court refused to admit confessions obtained through torture. | |
The government did not pay ransom to the kidnappers. | |
Police did not have to intervene. | |
No one accused the police of torture. | |
NGOs did not accuse the army of killing civilians. | |
Police stopped short of arresting the organizers. | |
The death of the inmate remained unexplained by authorities. | | inmate
The attack on the school was repelled by soldiers. | |
Workers formed unions without prior authorization. | |
Soldiers drowned two villagers. | soldiers | villagers
Efforts were impeded by the insufficient number of labor inspectors. | |
Military courts heard all cases, including those committed by civilians. | |
An independent authority does not exist to investigate complaints. | |
The officers did not participate in the trial. | |
Strikes began after talks between the union and the employer failed. | |
Kim Sok had not yet paid the fine. | |
Police learned that her husband had battered her. | her husband |
The general restriction on the length of investigations is 60 days. | |
Officials deemed them security threats. | |
The mayor verbally attacked journalists. | |
Investigators were hesitant to enter a home without permission. | |
The government did not tolerate violence. | |
The officers accused of torturing the student were acquitted. | |
The court dismissed charges that the colonel had ordered the killing of civilians. | |
The president refused to pardon the officers convicted of torture. | officers |
A student committed suicide after being raped by her boyfriend. | her boyfriend | student
Police told him to avoid the woman and beat him. | police |
The High Court quashed the deportation. | |
Two boys drowned. | | boys
The army withdrew without killing any villagers. | |
The soldiers withdrew, leaving the villagers in peace. | |
Police dispersed after the students went home. | |
Police dispersed the crowd without beating anyone. | police | crowd
The government suspended the talks after the nurses complained. | |
Police failed to stop a mob from killing a teacher. | police, mob | teacher
"""
ROWS = [[cell.strip() for cell in line.split("|")] for line in CASES.strip().splitlines()]


@pytest.fixture(scope="module")
def kb():
    with nesy.load_kb(nesy.bundled("kb/rights.pl")) as rules:
        rules.add(nesy.parse({sentence: sentence for sentence, _, _ in ROWS}).facts)
        yield rules


@pytest.mark.parametrize(("sentence", "perpetrators", "victims"), ROWS)
def test_the_parties_to_a_harm(kb, sentence, perpetrators, victims):
    harms = list(kb.query("source(_E, Text, _, _), harm(_E, P, V)", Text=sentence))
    for role, expected in (("P", perpetrators), ("V", victims)):
        assert {harm[role] for harm in harms} - {"unknown"} == set(expected.split(", ")) - {""}
